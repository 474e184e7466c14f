package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One SQL text with what has been worked out about it. Connections share it. Thread-safe. */
public final class PreparedText {
    /** The text's plan, the tokens that it points into, and the direct text for each shard that has been used. */
    public record Planned(CompiledPlan compiled, Tokens tokens, boolean keepsTexts, Map<Integer, String> directTexts) {
        public Planned(CompiledPlan compiled, Tokens tokens, boolean reused) {
            this(compiled, tokens, reused, reused ? new ConcurrentHashMap<>() : Map.of());
        }
    }

    public final Tokens tokens;
    public final Hints hints;

    /** False for the text of a plain Statement, which is sent in one unless the driver has values to bind. */
    public final boolean precompiled;

    /** The driver's own statement, to which row policies and {@code require-key} do not apply. */
    public final boolean internal;

    public final boolean givesNoRows;

    public volatile @Nullable Handling handling;
    public volatile @Nullable Planned planned;
    volatile @Nullable Expansion expansion;

    public PreparedText(Tokens tokens, boolean precompiled, boolean internal) throws SQLException {
        this.tokens = tokens;
        this.hints = Hints.of(tokens);
        this.precompiled = precompiled;
        this.internal = internal;
        this.givesNoRows = tokens.isAny(0, "INSERT", "UPDATE", "DELETE") && !tokens.hasOutsideBrackets("RETURNING");
    }

    /** Another text in the place of this one. */
    public PreparedText rewritten(String sql) throws SQLException {
        return sql.equals(tokens.sql())
                ? this
                : new PreparedText(Tokens.of(sql, tokens.syntax()), precompiled, internal);
    }

    public int parameterCount() {
        return tokens.parameterCount();
    }

    public String sql() {
        return tokens.sql();
    }
}
