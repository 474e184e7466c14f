package io.shardjdbc.internal.rows;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A call of a JDBC method, which can be made on any object that has the method. Too slow for the direct path. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Invocation(Method method, @Nullable Object[] arguments) {
    /** Gives the target's answer, or throws what the target threw. */
    public @Nullable Object on(Object target) throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            } else if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof SQLException own ? own : new SQLException(e.getCause());
        } catch (IllegalAccessException e) {
            throw new LinkageError(method + " is public", e);
        }
    }
}
