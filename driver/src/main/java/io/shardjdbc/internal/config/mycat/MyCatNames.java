package io.shardjdbc.internal.config.mycat;

import io.shardjdbc.internal.rules.Limits;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Expands MyCat's short ways of listing names. */
final class MyCatNames {
    private static final Pattern RUN = Pattern.compile("([^$]*)\\$([0-9]{1,9})\\s*-\\s*([0-9]{1,9})");
    private static final Pattern DATED =
            Pattern.compile("YYYYMM(DD)?,([0-9]{4}),([0-9]{1,2})(?:,([0-9]{1,2}))?,([0-9]{1,4})");

    private MyCatNames() {}

    /** Expands a comma list in which {@code dn$1-3} stands for dn1, dn2 and dn3. */
    static List<String> expand(String list, XmlElement element) throws SQLException {
        List<String> names = new ArrayList<>();
        for (String item : split(list)) {
            Matcher run = RUN.matcher(item);
            if (!item.contains("$")) {
                names.add(item);
                continue;
            }
            int first = run.matches() ? Integer.parseInt(run.group(2)) : 0;
            int last = run.matches() ? Integer.parseInt(run.group(3)) : -1;
            if (last < first || names.size() + last - first >= Limits.MOST_SHARDS) {
                throw element.error("'%s' is not a run of names such as dn$1-3, ascending and of at most %d"
                        .formatted(item, Limits.MOST_SHARDS));
            }
            IntStream.rangeClosed(first, last)
                    .forEach(number -> names.add(run.group(1).trim() + number));
        }
        if (names.isEmpty()) {
            throw element.error("'" + list + "' lists no name");
        }
        return names;
    }

    static List<String> split(String list) {
        return Pattern.compile(",")
                .splitAsStream(list)
                .map(String::trim)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** Returns the logical tables that one {@code <table>} declares. */
    static List<String> ofTables(XmlElement table) throws SQLException {
        List<String> names = split(table.required("name"));
        if (table.attribute("nameSuffix").isEmpty()) {
            return names;
        }
        Matcher form = DATED.matcher(table.attribute("nameSuffix").replace(" ", ""));
        if (names.size() != 1 || !form.matches() || (form.group(1) == null) != (form.group(4) == null)) {
            throw table.error("nameSuffix takes one table name, and YYYYMMDD,y,m,d,n or YYYYMM,y,m,n");
        }
        boolean daily = form.group(1) != null;
        DateTimeFormatter suffix = DateTimeFormatter.ofPattern(daily ? "uuuuMMdd" : "uuuuMM", Locale.ROOT);
        try {
            LocalDate start = LocalDate.of(
                    Integer.parseInt(form.group(2)),
                    Integer.parseInt(form.group(3)),
                    daily ? Integer.parseInt(form.group(4)) : 1);
            // MyCat's months start one before the month given.
            return IntStream.rangeClosed(0, Integer.parseInt(form.group(5)))
                    .mapToObj(i -> names.get(0) + suffix.format(daily ? start.plusDays(i) : start.plusMonths(i - 1)))
                    .toList();
        } catch (DateTimeException e) {
            throw table.error("nameSuffix has no such date: " + e.getMessage());
        }
    }
}
