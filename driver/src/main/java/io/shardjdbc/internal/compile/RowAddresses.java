package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.sql.Blocks;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the primary key in the place of a row's physical address, which rows of different shards share, where that only
 * says "the same row": in {@code a.ctid = b.ctid}, as Hibernate 6 joins the target of a bulk update to itself, and in
 * {@code ctid IN (SELECT ctid FROM t ...)} or {@code = ANY (ARRAY(...))}, as scripts limit a delete. The planner refuses
 * every other use.
 */
final class RowAddresses {
    private static final String[] NAMES = {"ctid", "_ROWID_"};

    /** @param prefix the table's name or alias as it can stand before a column, with the dot */
    private record RowAddress(Span path, Table table, String prefix) {}

    private final Tokens tokens;
    private final Schema schema;
    private final List<Blocks.BlockTables> blocks;
    private final Edits edits;

    private RowAddresses(Tokens tokens, Schema schema) throws UnreadableException {
        this.tokens = tokens;
        this.schema = schema;
        this.blocks = tokens.parsed().blocks();
        this.edits = new Edits(tokens);
    }

    static Tokens byKey(Tokens tokens, Schema schema) throws SQLException {
        if (!tokens.all().anyMatch(at -> tokens.isAny(at, NAMES))
                || !tokens.parsed().mayHaveOutline()) {
            return tokens;
        }
        try {
            return new RowAddresses(tokens, schema).rewritten();
        } catch (UnreadableException e) {
            return tokens;
        }
    }

    private Tokens rewritten() throws SQLException {
        for (int at = 0; at < tokens.size(); at++) {
            RowAddress left = addressEndingAt(at);
            if (left == null || !tokens.isAny(left.path().from() - 1, "WHERE", "ON", "AND", "OR", "(")) {
                continue;
            }
            if (tokens.are(at + 1, "IN", "(")) {
                replaceMembership(left, at + 2, tokens.after(at + 2));
            } else if (tokens.are(at + 1, "=", "ANY", "(", "ARRAY", "(")
                    && tokens.after(at + 5) == tokens.closer(at + 3)) {
                replaceMembership(left, at + 5, tokens.after(at + 3));
            } else if (tokens.is(at + 1, "=") && tokens.isName(at + 2)) {
                replaceEquality(
                        left, addressEndingAt(Expressions.path(tokens, at + 2).last()));
            }
        }
        return edits.result();
    }

    private void replaceEquality(RowAddress left, @Nullable RowAddress right) {
        if (right != null
                && right.table().equals(left.table())
                && !tokens.is(right.path().to(), "::")) {
            edits.replace(
                    new Span(left.path().from(), right.path().to()),
                    identifying(left.table())
                            .map(column -> left.prefix() + column + " = " + right.prefix() + column)
                            .collect(Collectors.joining(" AND ", "(", ")")));
        }
    }

    /** {@code open} is the parenthesis of the subquery, and {@code end} follows the whole comparison. */
    private void replaceMembership(RowAddress left, int open, int end) throws SQLException {
        RowAddress right = tokens.is(open + 1, "SELECT") && tokens.isName(open + 2)
                ? addressEndingAt(Expressions.path(tokens, open + 2).last())
                : null;
        if (right != null
                && right.table().equals(left.table())
                && tokens.is(right.path().to(), "FROM")) {
            edits.replace(new Span(left.path().from(), open), "(" + columns(left) + ") IN ")
                    .replace(right.path(), columns(right))
                    .replace(new Span(tokens.after(open), end), "");
        }
    }

    private String columns(RowAddress address) {
        return identifying(address.table()).map(address.prefix()::concat).collect(Collectors.joining(", "));
    }

    /** With the shard key, if that cannot be NULL, both mentions are seen to be in one shard. */
    private Stream<String> identifying(Table table) {
        Stream<Column> shardKey =
                table.isSharded() && !table.key().nullable() ? Stream.of(table.key()) : Stream.empty();
        return Stream.concat(Objects.requireNonNull(table.primaryKey()).columns().stream(), shardKey)
                .distinct()
                .map(column -> tokens.syntax().quote(column.name()));
    }

    /** Null unless it is the address of a table that is spread over nodes and has a primary key. */
    private @Nullable RowAddress addressEndingAt(int last) throws SQLException {
        if (!tokens.isAny(last, NAMES)) {
            return null;
        }
        Span path = Expressions.pathEndingAt(tokens, last);
        From.Named named = path.size() <= 3 && tokens.isName(path.from()) ? tableOf(path) : null;
        Table table = named == null ? null : schema.table(named.qualifier(), named.name());
        if (named == null
                || table == null
                || !(table.isSharded() || table.isBroadcast())
                || table.primaryKey() == null
                || table.column(tokens.name(last)) != null) {
            return null;
        }
        return new RowAddress(path, table, tokens.syntax().quote(named.visibleName()) + ".");
    }

    /** Null if it may belong to a derived table or a function. Inner blocks come first. */
    private From.@Nullable Named tableOf(Span path) {
        for (Blocks.BlockTables block : blocks) {
            if (block.select().span().contains(path)) {
                if (path.size() == 1) {
                    return block.select().from() instanceof From.Named only
                                    && block.tables().contains(only)
                            ? only
                            : null;
                }
                From item = itemNamed(block.select().from(), tokens.name(path.from()));
                if (item != null) {
                    return item instanceof From.Named table && block.tables().contains(table) ? table : null;
                }
            }
        }
        return null;
    }

    private @Nullable From itemNamed(@Nullable From from, String name) {
        if (from instanceof From.Join join) {
            From left = itemNamed(join.left(), name);
            return left != null ? left : itemNamed(join.right(), name);
        }
        String visible = from instanceof From.Named table
                ? table.visibleName()
                : from instanceof From.Derived derived
                        ? derived.alias()
                        : from instanceof From.Function call ? call.alias() : null;
        return name.equals(visible) ? from : null;
    }
}
