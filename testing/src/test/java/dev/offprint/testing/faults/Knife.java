package dev.offprint.testing.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.offprint.testing.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A link that cuts one connection at one exact answer of its server, counted over all connections. */
final class Knife extends Proxy {
    private static final Pattern PORT = Pattern.compile("(?<=127\\.0\\.0\\.1:)\\d+");

    enum Stroke {
        /** The server has done the work, and the client doesn't learn of it. */
        LOSES_THE_ANSWER,
        /** The client fails as it sends, which a driver may report in another way. */
        REFUSES_THE_NEXT_REQUEST
    }

    private final AtomicInteger left = new AtomicInteger(-1);
    private final int answer;
    private final String text;
    private final Stroke stroke;
    private int cuts;

    /** Only the answers that hold the text count. */
    Knife(int answer, String text, Stroke stroke) {
        this.text = text;
        this.answer = answer;
        this.stroke = stroke;
    }

    /** Leads to the server of a URL, if it has one, and returns the URL that goes through here. */
    String around(String url) {
        Matcher port = PORT.matcher(url);
        if (port.find()) {
            leadTo(Integer.parseInt(port.group()));
        }
        return port.replaceFirst(Integer.toString(port()));
    }

    /** Counts from now on. */
    void raise() {
        left.set(answer);
    }

    void lower() {
        cuts += left.getAndSet(-1) <= 0 ? 1 : 0;
    }

    boolean hasCut() {
        return cuts > 0;
    }

    @Override
    protected Tap tap() {
        return new Tap() {
            private boolean struck;

            @Override
            public boolean pass(byte[] piece, int size) {
                struck = new String(piece, 0, size, ISO_8859_1).contains(text) && left.decrementAndGet() == 0;
                return !struck || stroke == Stroke.REFUSES_THE_NEXT_REQUEST;
            }

            @Override
            public boolean isSpent() {
                return struck;
            }
        };
    }
}
