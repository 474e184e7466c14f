package io.shardjdbc.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Makes a generator's choices, at random or as an earlier run made them, and records them as {@link Choices}. */
final class Dice {
    private static final String ROOT = "root";

    /** One way to go on. A weight of 0 rules it out. */
    record Option<T>(int weight, Supplier<T> make) {}

    private final Random random;
    private Choices script;
    private Choices made = new Choices(ROOT, new ArrayList<>(), new ArrayList<>());

    private Dice(Random random, Choices script) {
        this.random = random;
        this.script = script;
    }

    static Dice rolling(Random random) {
        return new Dice(random, Choices.simplest(ROOT));
    }

    static Dice replaying(Choices script) {
        return new Dice(null, script);
    }

    static <T> Option<T> option(int weight, Supplier<T> make) {
        return new Option<>(weight, make);
    }

    static <T> Option<T> option(boolean possible, int weight, Supplier<T> make) {
        return new Option<>(possible ? weight : 0, make);
    }

    Choices made() {
        return made;
    }

    int below(int bound) {
        return draw(bound, () -> random.nextInt(bound));
    }

    boolean chance(int percent) {
        return draw(2, () -> random.nextInt(100) < percent ? 1 : 0) == 1;
    }

    <T> T pick(List<T> items) {
        return items.get(below(items.size()));
    }

    String pick(String... items) {
        return pick(List.of(items));
    }

    /** The first option must be the simplest, and always possible. */
    @SafeVarargs
    final <T> T oneOf(String label, Option<T>... options) {
        return part(label, () -> {
            List<Integer> tickets = new ArrayList<>();
            for (int i = 0; i < options.length; i++) {
                for (int n = 0; n < options[i].weight(); n++) {
                    tickets.add(i);
                }
            }
            int chosen = draw(options.length, () -> tickets.get(random.nextInt(tickets.size())));
            return options[options[chosen].weight() == 0 ? 0 : chosen].make().get();
        });
    }

    /** The text, or nothing. */
    String maybe(String label, int percent, Supplier<String> text) {
        return part(label, () -> chance(percent) ? text.get() : "");
    }

    <T> List<T> several(String label, int least, int most, Supplier<T> make) {
        return part(label + "s", () -> {
            List<T> items = new ArrayList<>();
            for (int count = least + below(most - least + 1); count > 0; count--) {
                items.add(part(label, make));
            }
            return items;
        });
    }

    /** Keeps these choices apart, so that shrinking them leaves those around them as they were. */
    <T> T part(String label, Supplier<T> make) {
        Choices outerScript = script;
        Choices outerMade = made;
        long earlier =
                made.parts().stream().filter(part -> part.label().equals(label)).count();
        script = script.parts().stream()
                .filter(part -> part.label().equals(label))
                .skip(earlier)
                .findFirst()
                .orElse(Choices.simplest(label));
        made = new Choices(label, new ArrayList<>(), new ArrayList<>());
        outerMade.parts().add(made);
        T result = make.get();
        script = outerScript;
        made = outerMade;
        return result;
    }

    private int draw(int bound, IntSupplier roll) {
        int position = made.draws().size();
        int scripted = position < script.draws().size() ? script.draws().get(position) : 0;
        int value = random == null ? scripted % bound : roll.getAsInt();
        made.draws().add(value);
        return value;
    }
}
