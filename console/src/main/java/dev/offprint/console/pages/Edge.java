package dev.offprint.console.pages;

import dev.offprint.console.web.Links;
import dev.offprint.console.web.Visit;
import dev.offprint.console.web.Words;
import dev.offprint.core.apply.Activity;
import dev.offprint.core.config.Amounts;
import dev.offprint.service.Status;
import dev.offprint.service.operations.Tracing;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A subscription as it is now: the way from the distributor to a subscriber. */
public record Edge(Status.OfSubscription status, @Nullable Double speed, Activity.@Nullable Copying copying) {
    private static final List<Status.State> TROUBLED =
            List.of(Status.State.STOPPED, Status.State.RETRYING, Status.State.WAITING, Status.State.LEFT_OVER);

    static Edge of(Status.OfSubscription status, Tracing.Pulse pulse) {
        return new Edge(
                status,
                pulse.subscriptions().get(status.name()),
                pulse.snapshots().get(status.name()));
    }

    /** The worst off first. */
    static List<Edge> all(Visit visit, Tracing.Pulse pulse) {
        return visit.subscriptions().stream()
                .map(status -> of(status, pulse))
                .sorted(Comparator.comparing((Edge edge) ->
                                edge.needsAttention() ? TROUBLED.indexOf(edge.status.state()) : TROUBLED.size())
                        .thenComparing(Edge::name))
                .toList();
    }

    public String name() {
        return status.name();
    }

    public String path() {
        return Links.to("/subscriptions", name());
    }

    public String state() {
        return status.state().word();
    }

    /** A puller that has left of its own accord doesn't. */
    boolean needsAttention() {
        return TROUBLED.contains(status.state()) && !(status.pull() != null && status.state() == Status.State.WAITING);
    }

    public boolean isFlowing() {
        return copying != null || (speed != null && speed > 0 && status.state() == Status.State.REPLICATING);
    }

    /** Of a snapshot, how far it is. */
    public String pace() {
        if (copying != null) {
            long all = copying.articles().stream()
                    .mapToLong(Activity.Loaded::estimated)
                    .sum();
            long read =
                    copying.articles().stream().mapToLong(Activity.Loaded::read).sum();
            return 100 * read / Math.max(1, all) + "% copied";
        }
        return speed == null ? Words.NONE : Words.speed(isFlowing() ? speed : 0);
    }

    Optional<Double> millis() {
        return Optional.ofNullable(status.latency()).map(latency -> latency.logMs() + latency.storeMs());
    }

    public String latency() {
        return millis().map(Amounts::elapsed).orElse(Words.NONE);
    }
}
