package io.shardjdbc.internal.transfer.verify;

import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Looks through a node's views, routines and triggers, which run there and so see only that node's rows. */
public final class StoredCodeCheck {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_$]+");

    private StoredCodeCheck() {}

    /** Returns, as in {@code the view totals}, those whose text has a word that passes the test. */
    public static List<String> naming(BulkConnections bulk, Node node, Predicate<String> table) throws SQLException {
        return bulk.databases().inspect(node, Inspector::code).stream()
                .filter(code -> hasWord(code.text(), table))
                .map(code -> "the " + code.kind() + " " + code.name())
                .toList();
    }

    public static boolean hasWord(String text, Predicate<String> test) {
        return WORD.matcher(text).results().anyMatch(word -> test.test(word.group()));
    }
}
