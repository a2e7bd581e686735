package dev.offprint.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL into words, quoted pieces and signs, without its comments. It knows no grammar. */
public final class Tokens {
    /**
     * A piece of the text.
     *
     * @param text without its quotes
     * @param quote the quote that it began with, or a blank
     */
    public record Token(String text, char quote, int start, int end) {
        /** Whether it is this word or sign, in any letter case and not in quotes. */
        public boolean is(String word) {
            return quote == ' ' && text.equalsIgnoreCase(word);
        }
    }

    /** How quotes and comments are written. */
    public enum Syntax {
        STANDARD,
        /** Also names in square brackets. */
        BRACKETS,
        /** Backslashes escape, # begins a comment, and a comment that begins with ! is code. */
        BACKSLASHES
    }

    private static final Pattern CODE_COMMENT = Pattern.compile("/\\*M?!\\d*");

    private Tokens() {}

    public static List<Token> of(String sql, Syntax syntax) {
        List<Token> tokens = new ArrayList<>();
        boolean backslashes = syntax == Syntax.BACKSLASHES;
        Matcher code = CODE_COMMENT.matcher(sql);
        for (int at = 0; at < sql.length(); ) {
            char first = sql.charAt(at);
            if (Character.isWhitespace(first)) {
                at++;
            } else if (backslashes
                    && first == '/'
                    && code.region(at, sql.length()).lookingAt()) {
                at = code.end();
            } else if (backslashes && sql.startsWith("*/", at)) {
                at += 2;
            } else if (sql.startsWith("/*", at)) {
                at = past(sql, "*/", at + 2);
            } else if ((backslashes && first == '#')
                    || (sql.startsWith("--", at)
                            && (!backslashes || at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
                at = past(sql, "\n", at);
            } else {
                Token token = "'\"`".indexOf(first) >= 0 || (first == '[' && syntax == Syntax.BRACKETS)
                        ? quoted(sql, at, backslashes && first != '`')
                        : word(sql, at);
                tokens.add(token);
                at = token.end();
            }
        }
        return tokens;
    }

    private static int past(String sql, String ending, int from) {
        int found = sql.indexOf(ending, from);
        return found < 0 ? sql.length() : found + ending.length();
    }

    private static Token word(String sql, int start) {
        int end = start;
        while (end < sql.length()
                && (Character.isLetterOrDigit(sql.charAt(end))
                        || sql.charAt(end) > 127
                        || "_$".indexOf(sql.charAt(end)) >= 0)) {
            end++;
        }
        end = Math.max(end, start + 1);
        return new Token(sql.substring(start, end), ' ', start, end);
    }

    private static Token quoted(String sql, int start, boolean backslashes) {
        char closing = sql.charAt(start) == '[' ? ']' : sql.charAt(start);
        StringBuilder text = new StringBuilder();
        int at = start + 1;
        for (; at < sql.length(); at++) {
            char next = sql.charAt(at);
            if (backslashes && next == '\\' && at + 1 < sql.length()) {
                int known = "0nrtZ".indexOf(sql.charAt(++at));
                text.append(known < 0 ? sql.charAt(at) : "\0\n\r\t\032".charAt(known));
            } else if (next != closing) {
                text.append(next);
            } else if (closing != ']' && at + 1 < sql.length() && sql.charAt(at + 1) == closing) {
                text.append(sql.charAt(++at));
            } else {
                break;
            }
        }
        return new Token(text.toString(), sql.charAt(start), start, Math.min(at + 1, sql.length()));
    }

    /** The runs of tokens between those of a sign that no bracket encloses. */
    public static List<List<Token>> split(List<Token> tokens, String sign) {
        List<List<Token>> parts = new ArrayList<>();
        int depth = 0;
        int from = 0;
        for (int i = 0; i < tokens.size(); i++) {
            depth += tokens.get(i).is("(") ? 1 : tokens.get(i).is(")") ? -1 : 0;
            if (depth == 0 && tokens.get(i).is(sign)) {
                parts.add(tokens.subList(from, i));
                from = i + 1;
            }
        }
        parts.add(tokens.subList(from, tokens.size()));
        return parts.stream().filter(part -> !part.isEmpty()).toList();
    }

    /** The text that some tokens came from. */
    public static String source(String sql, List<Token> tokens) {
        return sql.substring(
                tokens.get(0).start(), tokens.get(tokens.size() - 1).end());
    }

    /** A script's statements, for a driver that takes one at a time. */
    public static List<String> statements(String script) {
        return split(of(script, Syntax.STANDARD), ";").stream()
                .map(part -> source(script, part))
                .toList();
    }
}
