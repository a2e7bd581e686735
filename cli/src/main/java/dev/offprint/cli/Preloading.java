package dev.offprint.cli;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandleInfo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.slf4j.LoggerFactory;

/** Gets code into the launcher's archive that a {@link Rehearsal} can't run, having no server. */
final class Preloading {
    private Preloading() {}

    /** Loads a jar's classes, and passes on the code of each. */
    static void load(Path jar, Consumer<byte[]> loaded) throws IOException {
        try (JarFile file = new JarFile(jar.toFile())) {
            for (JarEntry entry : file.stream()
                    .filter(each -> each.getName().endsWith(".class"))
                    .toList()) {
                try (InputStream bytes = file.getInputStream(entry)) {
                    String name = entry.getName().replaceFirst("\\.class$", "");
                    Class.forName(name.replace('/', '.'), false, Preloading.class.getClassLoader());
                    loaded.accept(bytes.readAllBytes());
                } catch (ClassNotFoundException | LinkageError e) {
                    LoggerFactory.getLogger(Preloading.class)
                            .debug("{} needs a library that Offprint does without", entry, e);
                }
            }
        }
    }

    /** A class's lambdas, as lines of a JVM's list of classes. Each would otherwise take a start some 0.3 ms to make. */
    static List<String> lambdas(byte[] code) {
        ClassReader reader = new ClassReader(code);
        List<String> lines = new ArrayList<>();
        reader.accept(new Lambdas(reader.getClassName(), lines), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        return lines;
    }

    private static final class Lambdas extends ClassVisitor {
        private final String owner;
        private final List<String> lines;

        Lambdas(String owner, List<String> lines) {
            super(Opcodes.ASM9);
            this.owner = owner;
            this.lines = lines;
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String generic, String[] thrown) {
            return new MethodVisitor(Opcodes.ASM9) {
                @Override
                public void visitInvokeDynamicInsn(String name, String captured, Handle linker, Object... given) {
                    if (linker.getName().equals("metafactory") && given[1] instanceof Handle body) {
                        lines.add("@lambda-proxy %s %s %s %s REF_%s %s %s %s %s"
                                .formatted(
                                        owner,
                                        name,
                                        captured,
                                        given[0],
                                        MethodHandleInfo.referenceKindToString(body.getTag()),
                                        body.getOwner(),
                                        body.getName(),
                                        body.getDesc(),
                                        given[2]));
                    }
                }
            };
        }
    }
}
