package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The user's statement about one table, with gaps where it must read differently on each physical table. */
final class ShardText {
    interface Filling {
        String on(Databases databases, Shard shard) throws SQLException;
    }

    private record ShardGap(Span span, Filling filling) {}

    final DdlContext context;
    final Tokens tokens;
    final TableLayout table;
    private final NavigableMap<Integer, ShardGap> gaps = new TreeMap<>();
    private boolean inventsNames;
    private @Nullable List<TablePart> partsOfModel;

    /** @param name where the statement names the table, if it does */
    ShardText(DdlContext context, TableLayout table, @Nullable Name name) {
        this.context = context;
        this.tokens = context.tokens();
        this.table = table;
        if (name != null) {
            fill(name.span(), this::tableOn);
        }
    }

    /** A gap that starts inside an earlier one is ignored. */
    void fill(Span span, Filling filling) {
        gaps.putIfAbsent(span.from(), new ShardGap(span, filling));
    }

    void replace(Span span, String text) {
        fill(span, (databases, shard) -> text);
    }

    private String tableOn(Databases databases, Shard shard) throws SQLException {
        return isDisguised(databases, shard)
                ? databases.layout().qualified(shard.node(), table.name())
                : shard.qualifiedName();
    }

    /** Drops the table's name from before its columns. */
    void unqualifyColumns(Span span) {
        for (int i = span.from(); i < span.to(); i++) {
            boolean qualifies =
                    tokens.isName(i) && tokens.is(i + 1, ".") && !tokens.isAny(i + 3, ".", "(") && tokens.isName(i + 2);
            if (qualifies && !tokens.is(i - 1, ".") && tokens.syntax().sameTable(tokens.name(i), table.bareName())) {
                // After a dot, a keyword is a name without quotes.
                replace(new Span(i, i + 3), tokens.syntax().quote(tokens.name(i + 2)));
            }
        }
    }

    void newNameAt(Name name, PartKind kind) {
        fill(
                name.span(),
                (databases, shard) ->
                        tokens.syntax().quote(databases.layout().partName(table, shard, kind, name.name())));
    }

    /** A name that the table does not have stays as written, for the database to complain about. */
    void existingNameAt(Name name, Set<PartKind> kinds, boolean qualified) {
        fill(name.span(), (databases, shard) -> {
            TablePart part = partOfModel(databases, name.name(), kinds);
            String physical = name.name();
            if (part != null) {
                String found = shard.equals(table.model()) ? part.name() : databases.nameOn(table, shard, part);
                physical = found != null ? found : databases.layout().partName(table, shard, part.kind(), physical);
            }
            return qualified
                    ? databases.layout().qualified(shard.node(), table.beside(physical))
                    : tokens.syntax().quote(physical);
        });
    }

    private @Nullable TablePart partOfModel(Databases databases, String name, Set<PartKind> kinds) throws SQLException {
        if (partsOfModel == null) {
            partsOfModel = databases.definition(table.model(), false).parts();
        }
        return Each.find(
                partsOfModel,
                part -> kinds.contains(part.kind())
                        && tokens.syntax().sameColumn(table.logicalPartName(part.name()), name));
    }

    /** The statement may leave it to the database to name an index, constraint or sequence after the table. */
    void inventsNames() {
        inventsNames = true;
    }

    /**
     * Whether the model shard bears the logical name while the statement runs, so that the database makes up exactly the names
     * that a plain one would. Nobody sees that, as it is undone in the same transaction.
     */
    boolean isDisguised(Databases databases, Shard shard) {
        return inventsNames
                && databases.ddl().isTransactional()
                && shard.equals(table.model())
                && !shard.name().equals(table.name());
    }

    /** Follows a statement that ran on a model shard in disguise. */
    String unmasking(Databases databases) throws SQLException {
        Shard model = table.model();
        return databases
                .ddl()
                .renameTable(
                        databases.layout().qualified(model.node(), table.name()),
                        tokens.syntax().quote(model.bareName()));
    }

    String render(Span span, Databases databases, Shard shard) throws SQLException {
        if (span.isEmpty()) {
            return "";
        }
        StringBuilder text = new StringBuilder();
        int copied = tokens.start(span.from());
        for (ShardGap gap : gaps.subMap(span.from(), span.to()).values()) {
            int start = tokens.start(gap.span().from());
            if (start >= copied) {
                text.append(tokens.sql(), copied, start).append(gap.filling().on(databases, shard));
                copied = tokens.end(gap.span().last());
            }
        }
        return text.append(tokens.sql(), copied, Math.max(copied, tokens.end(span.last())))
                .toString();
    }
}
