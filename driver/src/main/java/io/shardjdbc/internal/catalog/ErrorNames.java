package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.error.SqlState;
import java.sql.BatchUpdateException;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLNonTransientException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.sql.SQLTransientException;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts the names that the user knows into a node's error message.
 *
 * @param longNames by their {@link MadeUpNames#stem}
 * @param databases the logical database's name, by each node's own
 */
public record ErrorNames(Layout layout, Records records, Map<String, String> longNames, Map<String, String> databases) {
    /** Ends the name of an index table's own key. */
    static final String INDEX_KEY = "_key";

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_$]+");
    private static final int LONGEST_NAME = 256;

    private interface Maker {
        SQLException make(String message, @Nullable String state, int code);
    }

    /** Frameworks translate by class, and the node's driver may have chosen one that the state does not imply. */
    private static final Map<Class<?>, Maker> CLASSES = Map.of(
            SQLIntegrityConstraintViolationException.class, SQLIntegrityConstraintViolationException::new,
            SQLSyntaxErrorException.class, SQLSyntaxErrorException::new,
            SQLDataException.class, SQLDataException::new,
            SQLFeatureNotSupportedException.class, SQLFeatureNotSupportedException::new,
            SQLTransactionRollbackException.class, SQLTransactionRollbackException::new,
            SQLTimeoutException.class, SQLTimeoutException::new,
            SQLTransientConnectionException.class, SQLTransientConnectionException::new,
            SQLNonTransientException.class, SQLNonTransientException::new,
            SQLTransientException.class, SQLTransientException::new,
            SQLException.class, SQLException::new);

    SQLException logical(SQLException error) {
        if (isOwn(error)) {
            return error;
        }
        SQLException named = error;
        String message = String.valueOf(error.getMessage());
        for (Map.Entry<String, Fields> index : records.all(RecordKind.INDEX).entrySet()) {
            String physical = new IndexRecord(layout, index.getKey(), index.getValue())
                    .physicalName(IndexRecord.Generation.CURRENT);
            if (message.contains(MadeUpNames.bare(physical))) {
                named = inIndexTable(named, physical, index.getValue());
            }
        }
        return reworded(named, this::logical);
    }

    /** The driver's own messages name a physical table or a database only where they mean it. */
    private static boolean isOwn(SQLException error) {
        return SqlState.isRefusal(error) || SqlState.isIn(error, "08");
    }

    static SQLException inIndexTable(SQLException error, String filedName, Fields record) {
        String indexTable = MadeUpNames.bare(filedName);
        String table = MadeUpNames.bare(record.get("table"));
        String key = record.get("key");
        String primary = record.isTrue("computed") ? "PRIMARY" : key;
        return reworded(
                error,
                message -> message.replace(indexTable + ".PRIMARY", table + "." + primary)
                        .replace(indexTable + INDEX_KEY, key)
                        .replace(indexTable + INDEX_KEY.toUpperCase(Locale.ROOT), key)
                        .replace(", " + IndexTable.WRITER, "")
                        .replace(indexTable, table));
    }

    String logical(String message) {
        String text = WORD.matcher(message).replaceAll(word -> Matcher.quoteReplacement(name(word.group())));
        for (Map.Entry<String, String> database : databases.entrySet()) {
            text = text.replace("`" + database.getKey() + "`.", "`" + database.getValue() + "`.")
                    .replace("'" + database.getKey() + ".", "'" + database.getValue() + ".");
        }
        return text;
    }

    private String name(String word) {
        if (word.length() > LONGEST_NAME) {
            return word;
        }
        String table = tableOf(word);
        if (table != null) {
            return table;
        }
        String longName = longNames.get(word.substring(0, Math.max(word.length() - MadeUpNames.DIGEST_LENGTH - 1, 0)));
        if (longName != null) {
            return longName;
        }
        for (int cut = word.indexOf('_'); cut > 0; cut = word.indexOf('_', cut + 1)) {
            if (tableOf(word.substring(cut + 1)) != null) {
                return word.substring(0, cut);
            }
        }
        for (int cut = word.lastIndexOf('_'); cut > 0; cut = word.lastIndexOf('_', cut - 1)) {
            String owner = tableOf(word.substring(0, cut));
            if (owner != null) {
                return owner + word.substring(cut);
            }
        }
        return word;
    }

    /** Null unless the word is a physical name that differs from its table's. */
    private @Nullable String tableOf(String word) {
        String owner = layout.bareOwnerOf(word);
        return owner == null || owner.equalsIgnoreCase(word) ? null : owner;
    }

    /** The same error in other words. The original is not kept as a cause, since frameworks show the deepest one. */
    public static SQLException reworded(SQLException error, UnaryOperator<String> wording) {
        String message = error.getMessage();
        String changed = message == null ? null : wording.apply(message);
        if (changed == null || changed.equals(message)) {
            return error;
        }
        SQLException named = error instanceof BatchUpdateException batch
                ? new BatchUpdateException(
                        changed, error.getSQLState(), error.getErrorCode(), batch.getLargeUpdateCounts(), null)
                : like(error, changed);
        named.setStackTrace(error.getStackTrace());
        if (error.getNextException() != null) {
            named.setNextException(reworded(error.getNextException(), wording));
        }
        return named;
    }

    private static SQLException like(SQLException error, String message) {
        Class<?> type = error.getClass();
        Maker maker = CLASSES.get(type);
        while (maker == null) {
            type = type.getSuperclass();
            maker = CLASSES.get(type);
        }
        return maker.make(message, error.getSQLState(), error.getErrorCode());
    }
}
