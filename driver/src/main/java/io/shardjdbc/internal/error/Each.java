package io.shardjdbc.internal.error;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies a function to items in their order, and lets through the checked exception that a stream would not. The lists
 * returned are new, and may be changed.
 */
public final class Each {
    private Each() {}

    /** A function that may fail. */
    public interface Fallible<T, R extends @Nullable Object, E extends Exception> {
        R apply(T item) throws E;
    }

    public static <T, R extends @Nullable Object, E extends Exception> List<R> map(
            Iterable<T> items, Fallible<T, R, E> function) throws E {
        List<R> results = new ArrayList<>();
        for (T item : items) {
            results.add(function.apply(item));
        }
        return results;
    }

    public static <T, E extends Exception> String join(Iterable<T> items, String separator, Fallible<T, String, E> text)
            throws E {
        return String.join(separator, map(items, text));
    }

    public static <T, E extends Exception> List<T> filter(Iterable<T> items, Fallible<T, Boolean, E> test) throws E {
        List<T> passed = new ArrayList<>();
        for (T item : items) {
            if (test.apply(item)) {
                passed.add(item);
            }
        }
        return passed;
    }

    /** Null if no item passes. Those after the first that does are not tested. */
    public static <T, E extends Exception> @Nullable T find(Iterable<T> items, Fallible<T, Boolean, E> test) throws E {
        for (T item : items) {
            if (test.apply(item)) {
                return item;
            }
        }
        return null;
    }

    public static <T, E extends Exception> boolean any(Iterable<T> items, Fallible<T, Boolean, E> test) throws E {
        return find(items, test) != null;
    }

    /** As the map's own method, but the function may change the map, and no lock is held while it runs. */
    public static <K, V, E extends Exception> V computeIfAbsent(Map<K, V> map, K key, Fallible<K, V, E> function)
            throws E {
        V value = map.get(key);
        if (value == null) {
            value = function.apply(key);
            map.put(key, value);
        }
        return value;
    }
}
