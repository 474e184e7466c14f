package io.shardjdbc.internal.config;

import io.shardjdbc.internal.rules.Limits;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A user's own rule, held to its shard count. Two are equal when their classes and properties are. */
final class CustomRule implements Rule {
    private final Rule rule;
    private final Map<String, String> properties;
    private final int count;

    private CustomRule(Rule rule, Map<String, String> properties) {
        this.rule = rule;
        this.properties = properties;
        count = Limits.count("shardCount() of " + rule.getClass().getName(), rule.shardCount());
    }

    /** Fails with an {@code IllegalArgumentException} that says what is wrong with the class. */
    static Rule load(String className, Map<String, String> properties) {
        try {
            // Not initialized yet: naming a class that is no rule must not run its code.
            Class<?> type = Class.forName(className, false, ConfigFile.loader());
            if (!Rule.class.isAssignableFrom(type)) {
                throw new IllegalArgumentException(className + " does not implement " + Rule.class.getName());
            }
            Map<String, String> given = Map.copyOf(properties);
            boolean takesProperties = Arrays.stream(type.getConstructors())
                    .anyMatch(
                            constructor -> Arrays.equals(constructor.getParameterTypes(), new Class<?>[] {Map.class}));
            Object rule = takesProperties || !given.isEmpty()
                    ? type.getConstructor(Map.class).newInstance(given)
                    : type.getConstructor().newInstance();
            return new CustomRule((Rule) rule, given);
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException("the class " + className + " is not on the class path", e);
        } catch (InvocationTargetException e) {
            throw new IllegalArgumentException("the constructor of " + className + " failed: " + e.getCause(), e);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    className + " must be public, with a public constructor that takes its properties as a"
                            + " Map<String, String>, or takes nothing if it has none",
                    e);
        } catch (LinkageError e) {
            throw new IllegalArgumentException("the class " + className + " cannot be loaded: " + e, e);
        }
    }

    @Override
    public int shardCount() {
        return count;
    }

    @Override
    public int shardOf(Object key) {
        return withinCount(rule.shardOf(key));
    }

    private int withinCount(int shard) {
        return shard >= 0 && shard < count ? shard : NO_SHARD;
    }

    @Override
    public int shardOfNull() {
        return withinCount(rule.shardOfNull());
    }

    @Override
    public ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        ShardSet shards = rule.shardsBetween(low, high);
        return shards.isAll() ? shards : shards.intersect(ShardSet.range(0, count - 1));
    }

    @Override
    public boolean findsRows() {
        return rule.findsRows();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CustomRule custom
                && rule.getClass().equals(custom.rule.getClass())
                && properties.equals(custom.properties);
    }

    @Override
    public int hashCode() {
        return Objects.hash(rule.getClass().getName(), properties);
    }
}
