package io.shardjdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Replacements of spans, from which a {@link Template} of any part of the statement can be cut. */
public final class Splices {
    private record Replacement(int to, Template with) {}

    private final NavigableMap<Integer, Replacement> replacements = new TreeMap<>();
    private final NavigableMap<Integer, Template> suffixes = new TreeMap<>();

    public Splices copy() {
        Splices copy = new Splices();
        copy.replacements.putAll(replacements);
        copy.suffixes.putAll(suffixes);
        return copy;
    }

    /** Takes the place of an earlier replacement that starts at the same token, and hides those inside the span. */
    public void replace(Span span, Template with) {
        // An operand that an invalid statement lacks has no place, and cutting would stand still at it.
        if (!span.isEmpty()) {
            replacements.put(span.from(), new Replacement(span.to(), with));
        }
    }

    /** As {@link #replace}, but what was to be added after the span's tokens goes too. */
    public void overwrite(Span span, Template with) {
        dropSuffixes(span);
        replace(span, with);
    }

    /** Adds text after a token, unless the token is in the middle of a replaced span. */
    public void append(int token, Template suffix) {
        suffixes.merge(token, suffix, Template::of);
    }

    /** Forgets what was to be added after the tokens of a span. */
    public void dropSuffixes(Span span) {
        suffixes.subMap(span.from(), Math.max(span.from(), span.to())).clear();
    }

    public Template cut(Span span) {
        List<Template.Piece> pieces = new ArrayList<>();
        int copied = span.from();
        for (int at = span.from(); at < span.to(); at++) {
            Replacement replacement = replacements.get(at);
            if (replacement != null && replacement.to() <= span.to()) {
                copy(copied, at, pieces);
                pieces.add(new Template.Gap(at));
                pieces.addAll(replacement.with().pieces());
                copied = replacement.to();
                at = copied - 1;
            }
            Template suffix = suffixes.get(at);
            if (suffix != null) {
                copy(copied, at + 1, pieces);
                pieces.addAll(suffix.pieces());
                copied = at + 1;
            }
        }
        copy(copied, span.to(), pieces);
        return new Template(pieces);
    }

    private static void copy(int from, int to, List<Template.Piece> pieces) {
        if (from < to) {
            pieces.add(new Template.Copy(new Span(from, to)));
        }
    }
}
