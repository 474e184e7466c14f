package io.shardjdbc.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The random numbers behind one part of a statement, and behind its parts in turn. Shrinking edits these rather than
 * the SQL, so every shrunk statement is again one that the generator could have made: valid, and with one right answer.
 */
record Choices(String label, List<Integer> draws, List<Choices> parts) {

    /** Zero is always the simplest choice, and a draw that is missing counts as zero. */
    static Choices simplest(String label) {
        return new Choices(label, List.of(), List.of());
    }

    /** Variants with one thing simpler, the boldest first. */
    List<Choices> simpler() {
        List<Choices> variants = new ArrayList<>(List.of(simplest(label)));
        descendants().filter(part -> part.label.equals(label)).forEach(variants::add);
        for (int i = 0; i < draws.size(); i++) {
            for (int smaller : draws.get(i) > 1 ? List.of(0, draws.get(i) - 1) : List.of(0)) {
                if (smaller < draws.get(i)) {
                    variants.add(new Choices(label, with(draws, i, smaller), parts));
                }
            }
        }
        for (int i = 0; i < parts.size(); i++) {
            List<Choices> others = new ArrayList<>(parts);
            others.remove(i);
            variants.add(new Choices(label, draws, others));
            for (Choices part : parts.get(i).simpler()) {
                variants.add(new Choices(label, draws, with(parts, i, part)));
            }
        }
        return variants;
    }

    private Stream<Choices> descendants() {
        return parts.stream().flatMap(part -> Stream.concat(Stream.of(part), part.descendants()));
    }

    private static <T> List<T> with(List<T> list, int index, T element) {
        List<T> copy = new ArrayList<>(list);
        copy.set(index, element);
        return copy;
    }
}
