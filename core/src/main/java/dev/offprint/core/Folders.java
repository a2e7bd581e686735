package dev.offprint.core;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/** What the JDK lacks for folders. */
public final class Folders {
    public static final Path TEMPORARY = Path.of(System.getProperty("java.io.tmpdir"));

    private Folders() {}

    /** Creates a folder that only its owner can enter. One that exists is made so if it is empty, and this user's. */
    public static void createPrivate(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            restrict(Files.createDirectories(folder), "rwx------");
        } else if (Arrays.equals(folder.toFile().list(), new String[0])
                && Files.getOwner(folder).getName().equals(System.getProperty("user.name"))) {
            restrict(folder, "rwx------");
        }
    }

    /** Creates an empty file that only its owner can read, unless it exists. */
    public static Path createPrivateFile(Path file) throws IOException {
        if (file.toFile().createNewFile()) {
            restrict(file, "rw-------");
        }
        return file;
    }

    /** Opens a file that only its owner can read, and that is gone once it is closed. On Unix it has no name meanwhile. */
    public static FileChannel openScratch(Path folder) throws IOException {
        return FileChannel.open(
                Files.createTempFile(folder, "offprint", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    private static void restrict(Path path, String permissions) throws IOException {
        if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
        }
    }

    /** So that a new file's name survives a power failure too. */
    public static void sync(Path folder) throws IOException {
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel channel = FileChannel.open(folder)) {
                channel.force(true);
            }
        }
    }

    /** Deletes a folder with all that it holds, if it exists. */
    public static void delete(Path folder) {
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw ReplicationException.stop("can't delete " + folder + ": " + e, e);
        }
    }
}
