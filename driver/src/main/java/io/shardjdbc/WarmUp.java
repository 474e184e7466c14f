package io.shardjdbc;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.plan.Planner;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.sql.StatementShape;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Loads and links on a second core what the first statement will need, while the caller reads the configuration and
 * connects. Nothing depends on it: whoever comes first does the work.
 */
final class WarmUp implements Runnable, Schema {
    private static @Nullable Thread thread;

    private WarmUp() {}

    /** Only the first call does anything. */
    static synchronized void start() {
        if (thread == null) {
            thread = new Thread(new WarmUp(), "shard-warm-up");
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Waits for its end, so that it keeps no class of an application that is being undeployed. */
    static synchronized void await() {
        try {
            if (thread != null) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void run() {
        ManagementFactory.getPlatformMBeanServer();
        Caffeine.newBuilder().executor(Runnable::run).maximumSize(1).build().put("", "");
        Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(1)
                .weigher((key, value) -> 1)
                .build()
                .put("", "");
        try {
            Tokens tokens = Tokens.of("SELECT a, b FROM t WHERE c = ?", Syntax.postgres(false));
            StatementShape.of(tokens);
            Planner.plan(tokens, tokens.parsed().outline(), this, () -> {});
        } catch (SQLException | UnreadableException e) {
            throw new IllegalStateException(e);
        }
        link(new HashSet<>(), StatementDispatcher.class);
    }

    /** Loads and verifies the class and those of its fields, but runs no code of theirs. */
    private static void link(Set<Class<?>> linked, Class<?> type) {
        if (type.getName().startsWith(WarmUp.class.getPackageName()) && linked.add(type)) {
            for (Field field : type.getDeclaredFields()) {
                link(linked, field.getType());
            }
            if (type.getSuperclass() != null) {
                link(linked, type.getSuperclass());
            }
        }
    }

    @Override
    public @Nullable Table table(List<String> qualifier, String name) {
        return null;
    }

    @Override
    public FunctionKind function(String name) {
        return FunctionKind.PURE;
    }
}
