package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of the conditions that a WHERE or ON clause joins by AND.
 *
 * @param join the join whose ON clause it is in; null for WHERE
 * @param reaches the sources whose rows it may exclude, provided that it rejects a row of NULLs
 * @param governs those of them that are never a row of NULLs here, so that it may exclude their rows whatever it says
 */
public record Conjunct(
        Span span, Condition condition, From.@Nullable Join join, List<Source> reaches, List<Source> governs) {}
