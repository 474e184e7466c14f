package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A statement's offset and count, with this execution's values. */
public record RowLimit(long offset, long count) {
    public static final long ALL = Long.MAX_VALUE;

    /** Null for values, such as a negative one or NULL, that the database must judge. */
    public static @Nullable RowLimit of(Tail.@Nullable Limit limit, StatementRun run) {
        long offset = limit == null || limit.offset() < 0 ? 0 : value(limit.offset(), run);
        long count = limit == null || limit.count() < 0 ? ALL : value(limit.count(), run);
        return offset < 0 || count < 0 ? null : new RowLimit(offset, count);
    }

    private static long value(int token, StatementRun run) {
        Object value = Unbound.is(run, token) ? 1 : KeyValues.of(new Operand(Span.of(token), token, false, null), run);
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        BigInteger big = value instanceof BigDecimal exact && exact.scale() == 0
                ? exact.toBigInteger()
                : value instanceof BigInteger given ? given : BigInteger.ONE.negate();
        return big.signum() < 0 || big.bitLength() > Long.SIZE
                ? -1
                : big.min(BigInteger.valueOf(ALL)).longValue();
    }

    /** With a JDBC statement's maximum, where 0 is none. */
    public RowLimit atMost(long maxRows) {
        return maxRows > 0 && maxRows < count ? new RowLimit(offset, maxRows) : this;
    }

    /** How many rows one shard may have to give: it could hold the whole page, and all before it. */
    public long reach() {
        return count > ALL - offset ? ALL : offset + count;
    }
}
