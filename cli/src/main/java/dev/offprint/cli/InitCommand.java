package dev.offprint.cli;

import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "init", description = "Write a starter configuration from two URLs.")
final class InitCommand implements Subcommand {
    @Mixin
    Urls urls = new Urls();

    @Override
    public int run(Offprint offprint) {
        Set<String> variables = urls.starter().write(offprint.file());
        offprint.print("wrote " + offprint.file());
        if (!variables.isEmpty()) {
            offprint.print("It holds no password: set " + String.join(" and ", variables) + " in the environment.");
        }
        offprint.print("Next, `offprint check` shows what `offprint sync` would change.");
        return 0;
    }
}
