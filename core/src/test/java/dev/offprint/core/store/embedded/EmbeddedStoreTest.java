package dev.offprint.core.store.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.store.DistributionStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedStoreTest {
    @TempDir
    Path folder;

    @Test
    void aStoreHasOneOwner() {
        try (StoreLock lock = StoreLock.acquire(folder).orElseThrow()) {
            assertThat(StoreLock.acquire(folder)).isEmpty();
            assertThat(StoreLock.isOwned(folder)).isTrue();
        }
        assertThat(StoreLock.isOwned(folder)).isFalse();
    }

    @Test
    void aNewerFormatIsRefusedUntouched() throws Exception {
        EmbeddedStore.open(folder).close();
        Path file = folder.resolve("store.db");
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement sql = connection.createStatement()) {
            sql.execute("pragma user_version = 99");
        }
        byte[] before = Files.readAllBytes(file);
        assertThatThrownBy(() -> EmbeddedStore.open(folder)).hasMessageContaining("format 99");
        assertThat(file).hasBinaryContent(before);
    }

    @Test
    void aFolderWithOddCharactersWorks() {
        Path odd = folder.resolve("a b?c#d%20é");
        EmbeddedStore.open(odd).close();
        assertThat(odd.resolve("store.db")).isNotEmptyFile();
    }

    @Test
    void severalMayCreateItAtOnce(@TempDir Path parent) {
        for (int round = 0; round < 40; round++) {
            Path fresh = parent.resolve("store" + round);
            Phaser start = new Phaser(4);
            List<CompletableFuture<String>> ids = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> {
                                start.arriveAndAwaitAdvance();
                                try (DistributionStore opened = EmbeddedStore.open(fresh)) {
                                    return opened.id();
                                }
                            },
                            work -> new Thread(work).start()))
                    .limit(4)
                    .toList();
            assertThat(ids.stream().map(CompletableFuture::join).distinct()).hasSize(1);
        }
    }
}
