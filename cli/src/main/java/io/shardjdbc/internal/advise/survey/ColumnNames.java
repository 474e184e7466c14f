package io.shardjdbc.internal.advise.survey;

import io.shardjdbc.internal.catalog.Column;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What columns mean, as far as the usual ways of naming them tell. */
public final class ColumnNames {
    private static final Pattern IDENTIFIER = Pattern.compile(".*(id|key|sk)|.*(tenant|account)(code|no)?");

    private static final Pattern WORD_BREAK = Pattern.compile("_|(?<=\\p{Ll})(?=\\p{Lu})");

    /** A shorter one, such as {@code w_id}, may end another by chance. */
    private static final int SHORTEST_CLEAR_NAME = 6;

    private ColumnNames() {}

    /**
     * The same for columns that hold the same thing: {@code orderid} for {@code orders.id}, {@code order_id} and
     * {@code orderId}; {@code wid} for {@code warehouse.w_id} and {@code stock.s_w_id}.
     */
    public static String meaning(SourceTable table, String column) {
        String own = column.substring(prefix(table).length());
        if (!own.equalsIgnoreCase("id")) {
            return plain(own);
        }
        return own.equals(column) ? noun(table.name()) + "id" : plain(column);
    }

    /** Whether the name says in what role it refers to something, as {@code billing_address_id} does. */
    static boolean endsWithWords(String column, String meaning) {
        return meaning.length() >= SHORTEST_CLEAR_NAME
                && WORD_BREAK
                        .matcher(column)
                        .results()
                        .anyMatch(gap -> plain(column.substring(gap.end())).equals(meaning));
    }

    public static boolean isIdentifier(String meaning) {
        return IDENTIFIER.matcher(meaning).matches();
    }

    /** A table's name in the singular, without its schema. */
    public static String noun(String table) {
        String word = plain(table.substring(table.indexOf('.') + 1));
        return word.replaceFirst("people$", "person")
                .replaceFirst("ies$", "y")
                .replaceFirst("(?<=ss|x|ch|sh|tus)es$|(?<![su])s$", "");
    }

    /** What the names of all of a table's columns start with, up to an underscore; empty if nothing. */
    private static String prefix(SourceTable table) {
        List<Column> columns = table.table().columns();
        String first = columns.isEmpty() ? "" : columns.get(0).name();
        String prefix = first.substring(0, first.indexOf('_') + 1);
        return columns.size() > 1
                        && prefix.length() <= 5
                        && columns.stream().allMatch(column -> column.name().startsWith(prefix))
                ? prefix
                : "";
    }

    private static String plain(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }
}
