package dev.offprint.core.config;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/** A cron expression of five fields, or six with the seconds first, by the distributor's clock and time zone. */
public record Schedule(String cron) {
    /** Throws an {@link IllegalArgumentException} that says what is wrong with the expression. */
    public Instant next(Instant after) {
        CronType type = cron.strip().split("\\s+", -1).length == 5 ? CronType.UNIX : CronType.SPRING53;
        return ExecutionTime.forCron(new CronParser(CronDefinitionBuilder.instanceDefinitionFor(type)).parse(cron))
                .nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneId.systemDefault()))
                .orElseThrow(() -> new IllegalArgumentException("that time never comes"))
                .toInstant();
    }
}
