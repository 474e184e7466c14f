package io.shardjdbc.internal.rows;

import org.jspecify.annotations.Nullable;

/**
 * Takes apart and rebuilds the value classes of the nodes' drivers, which are not on this module's class path: the
 * PostgreSQL driver's {@code PGobject} family (JSON, intervals, geometry) and H2's {@code Interval}.
 */
final class VendorValues {
    private static final String PG_OBJECT = "org.postgresql.util.PGobject";
    private static final String H2_INTERVAL = "org.h2.api.Interval";
    private static final String H2_QUALIFIER = "org.h2.api.IntervalQualifier";

    private VendorValues() {}

    /** The class name followed by the fields, or null for a value of any other class. */
    static @Nullable Object @Nullable [] takeApart(Object value) {
        Class<?> type = value.getClass();
        try {
            if (isPgObject(type)) {
                return new @Nullable Object[] {type.getName(), get(value, "getType"), get(value, "getValue")};
            } else if (type.getName().equals(H2_INTERVAL)) {
                return new @Nullable Object[] {
                    H2_INTERVAL,
                    get(value, "getQualifier") instanceof Enum<?> qualifier ? qualifier.name() : null,
                    get(value, "isNegative"),
                    get(value, "getLeading"),
                    get(value, "getRemaining")
                };
            }
            return null;
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("cannot store a " + type.getName(), e);
        }
    }

    static Object rebuild(@Nullable Object[] parts) {
        try {
            Class<?> type = load(String.valueOf(parts[0]));
            if (type.getName().equals(H2_INTERVAL)) {
                Class<?> qualifiers = load(H2_QUALIFIER);
                return type.getConstructor(qualifiers, boolean.class, long.class, long.class)
                        .newInstance(
                                qualifiers.getField(String.valueOf(parts[1])).get(null), parts[2], parts[3], parts[4]);
            }
            // The name may come from a cache server, so it must not choose freely what is instantiated.
            if (!isPgObject(type)) {
                throw new IllegalArgumentException("not a value class: " + type.getName());
            }
            Object value = type.getConstructor().newInstance();
            type.getMethod("setType", String.class).invoke(value, parts[1]);
            type.getMethod("setValue", String.class).invoke(value, parts[2]);
            return value;
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("cannot rebuild a " + parts[0], e);
        }
    }

    /** Loads a class without initialising it, from wherever the node's driver may be. */
    static Class<?> load(String name) throws ClassNotFoundException {
        try {
            return Class.forName(name, false, VendorValues.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
        }
    }

    private static boolean isPgObject(@Nullable Class<?> type) {
        return type != null && (type.getName().equals(PG_OBJECT) || isPgObject(type.getSuperclass()));
    }

    private static @Nullable Object get(Object value, String getter) throws ReflectiveOperationException {
        return value.getClass().getMethod(getter).invoke(value);
    }
}
