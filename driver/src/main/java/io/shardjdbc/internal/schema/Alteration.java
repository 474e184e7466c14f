package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.Deferral;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Span;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a statement about one existing table does, as far as its tokens tell. The readers fill it in. */
final class Alteration {

    /** Which physical tables a clause is for. */
    enum Reach {
        ALL,
        /** Those that hold rows, and so real foreign keys. */
        WITH_ROWS,
        /** The one that has the identity column's sequence. */
        MODEL,
        NONE
    }

    /** @param reshapes it may change the columns or the unique keys, and so is tried on a draft first */
    record AlterClause(Span span, Reach reach, boolean reshapes) {}

    final ShardText text;
    final TableElements elements;
    final List<AlterClause> clauses = new ArrayList<>();
    final List<ForeignKey> droppedKeys = new ArrayList<>();
    final List<ForeignKey> validatedKeys = new ArrayList<>();
    final Map<ForeignKey, String> renamedKeys = new LinkedHashMap<>();
    final Map<ForeignKey, Deferral> deferredKeys = new LinkedHashMap<>();
    final Map<String, String> renamedColumns = new LinkedHashMap<>();
    final List<String> droppedColumns = new ArrayList<>();

    /** Columns whose existing values an expression replaces. */
    final List<String> recomputedColumns = new ArrayList<>();

    /** Those, and new columns whose default is no constant: each copy of a broadcast table may get other values. */
    final List<String> computedColumns = new ArrayList<>();

    /** What {@code ALTER COLUMN} does to the identity column's sequence. */
    @Nullable
    Span identityClause;

    boolean removesRows;
    boolean cascades;

    /** It changes how rows are written although the shape stays, as a trigger does. */
    boolean affectsWrites;

    boolean changesTriggers;
    boolean changesOwner;
    boolean outsideTransaction;

    /** What precedes the clauses. */
    private final Span head;

    Alteration(ShardText text, Span head) {
        this.text = text;
        this.elements = new TableElements(text);
        this.head = head;
    }

    /** A statement that is not made of clauses. */
    static Alteration whole(ShardText text, Reach reach, boolean reshapes) {
        Alteration alteration = new Alteration(text, new Span(0, 0));
        alteration.clauses.add(new AlterClause(text.tokens.all(), reach, reshapes));
        return alteration;
    }

    TableLayout table() {
        return text.table;
    }

    boolean reshapes() {
        return clauses.stream().anyMatch(AlterClause::reshapes);
    }

    /** Whether a process that has not heard of it could read or write wrongly. */
    boolean mattersToOthers() {
        return reshapes()
                || affectsWrites
                || removesRows
                || elements.always != null
                || elements.nextId != null
                || !elements.foreignKeys.isEmpty()
                || !droppedKeys.isEmpty();
    }

    /** The columns under the names that they have afterwards. */
    List<String> renamed(List<String> columns) {
        return columns.stream()
                .map(column -> renamedColumns.entrySet().stream()
                        .filter(rename -> text.tokens.syntax().sameColumn(rename.getKey(), column))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(column))
                .toList();
    }

    /** Null if nothing is left for this physical table. */
    @Nullable
    String statement(Databases databases, Shard shard) throws SQLException {
        String sql = render(databases, shard, clause -> switch (clause.reach()) {
            case ALL -> true;
            case WITH_ROWS -> shard.index() != Shard.NO_ROWS;
            case NONE -> false;
            case MODEL -> shard.equals(table().model());
        });
        if (sql == null || !text.isDisguised(databases, shard)) {
            return sql;
        }
        String masking = databases
                .ddl()
                .renameTable(shard.qualifiedName(), text.tokens.syntax().quote(table().bareName()));
        return String.join(";\n", masking, sql, text.unmasking(databases));
    }

    @Nullable
    String statementOnDraft(Databases databases, Shard draft) throws SQLException {
        return render(databases, draft, AlterClause::reshapes);
    }

    private @Nullable String render(Databases databases, Shard shard, Predicate<AlterClause> wanted)
            throws SQLException {
        List<String> parts =
                Each.map(Each.filter(clauses, wanted::test), clause -> text.render(clause.span(), databases, shard));
        return parts.isEmpty() ? null : (text.render(head, databases, shard) + " " + String.join(", ", parts)).strip();
    }
}
