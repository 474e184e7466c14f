package io.shardjdbc.schema;

import io.shardjdbc.catalog.Databases;
import io.shardjdbc.catalog.Names;
import io.shardjdbc.catalog.Shard;
import io.shardjdbc.catalog.TableLayout;
import io.shardjdbc.dialect.Syntax;
import io.shardjdbc.dialect.schema.Part;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.Tokens;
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

    private record Gap(Span span, Filling filling) {}

    final Tokens tokens;
    final TableLayout table;
    private final NavigableMap<Integer, Gap> gaps = new TreeMap<>();
    private boolean inventsNames;
    private @Nullable List<Part> partsOfFace;

    ShardText(Tokens tokens, TableLayout table) {
        this.tokens = tokens;
        this.table = table;
    }

    /** A gap that starts inside an earlier one is ignored. */
    void fill(Span span, Filling filling) {
        gaps.putIfAbsent(span.from(), new Gap(span, filling));
    }

    void replace(Span span, String text) {
        fill(span, (databases, shard) -> text);
    }

    void tableAt(Span span) {
        fill(
                span,
                (databases, shard) -> isDisguised(databases, shard)
                        ? databases.layout().qualified(shard.node(), table.name())
                        : shard.qualifiedName());
    }

    /** Drops the table's name from before its columns. */
    void unqualifyColumns(Span span) {
        for (int i = span.from(); i < span.to(); i++) {
            boolean qualifies =
                    tokens.isName(i) && tokens.is(i + 1, ".") && !tokens.isAny(i + 3, ".", "(") && tokens.isName(i + 2);
            if (qualifies && !tokens.is(i - 1, ".") && tokens.syntax().sameTable(tokens.name(i), table.name())) {
                // After a dot, a keyword is a name without quotes.
                replace(new Span(i, i + 3), tokens.syntax().quote(tokens.name(i + 2)));
            }
        }
    }

    void newNameAt(Name name, Part.Kind kind) {
        fill(
                name.span(),
                (databases, shard) ->
                        tokens.syntax().quote(databases.layout().partName(table, shard, kind, name.name())));
    }

    /** A name that the table does not have stays as written, for the database to complain about. */
    void existingNameAt(Name name, Set<Part.Kind> kinds, boolean qualified) {
        fill(name.span(), (databases, shard) -> {
            Part part = partOfFace(databases, name.name(), kinds);
            String physical = name.name();
            if (part != null) {
                String found = shard.equals(table.face()) ? part.name() : databases.nameOn(table, shard, part);
                physical = found != null ? found : databases.layout().partName(table, shard, part.kind(), physical);
            }
            return qualified
                    ? databases.layout().qualified(shard.node(), physical)
                    : tokens.syntax().quote(physical);
        });
    }

    private @Nullable Part partOfFace(Databases databases, String name, Set<Part.Kind> kinds) throws SQLException {
        if (partsOfFace == null) {
            partsOfFace = databases.definition(table.face(), false).parts();
        }
        Syntax syntax = tokens.syntax();
        return partsOfFace.stream()
                .filter(part -> kinds.contains(part.kind()))
                .filter(part -> syntax.sameColumn(
                        Names.logical(part.name(), table.name(), table.face().name()), name))
                .findFirst()
                .orElse(null);
    }

    /** The statement may leave it to the database to name an index, constraint or sequence after the table. */
    void inventsNames() {
        inventsNames = true;
    }

    /**
     * Whether the face bears the logical name while the statement runs, so that the database makes up exactly the names
     * that a plain one would. Nobody sees that, as it is undone in the same transaction.
     */
    boolean isDisguised(Databases databases, Shard shard) {
        return inventsNames
                && databases.layout().ddl().isTransactional()
                && shard.equals(table.face())
                && !shard.name().equals(table.name());
    }

    /** Follows a statement that ran on a face in disguise. */
    String unmasking(Databases databases) throws SQLException {
        Shard face = table.face();
        return databases
                .layout()
                .ddl()
                .renameTable(databases.layout().qualified(face.node(), table.name()), face.quotedName());
    }

    String render(Span span, Databases databases, Shard shard) throws SQLException {
        if (span.isEmpty()) {
            return "";
        }
        StringBuilder text = new StringBuilder();
        int copied = tokens.start(span.from());
        for (Gap gap : gaps.subMap(span.from(), span.to()).values()) {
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
