package io.shardjdbc.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.Objects;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Short ways into a configuration, for tests. */
final class Configs {
    /** The password of every test, which no error may show. */
    static final String SECRET = "hunter2";

    private Configs() {}

    static TableConfig table(Configuration config, String name) {
        return Objects.requireNonNull(config.tables().get(name), name);
    }

    static TablePlacement.Sharded sharded(Configuration config, String name) {
        return (TablePlacement.Sharded) table(config, name).placement();
    }

    /** Asserts an F0000 that keeps the secret, in its causes too, and returns its message. */
    static AbstractStringAssert<?> assertInvalid(ThrowingCallable loading) {
        SQLException error = catchThrowableOfType(SQLException.class, loading);
        assertThat((Throwable) error).isNotNull();
        StringWriter trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString()).doesNotContain(SECRET);
        assertThat(error.getSQLState()).isEqualTo("F0000");
        return assertThat(error.getMessage());
    }
}
