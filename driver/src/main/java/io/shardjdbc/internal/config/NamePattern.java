package io.shardjdbc.internal.config;

import io.shardjdbc.internal.rules.CalendarRule;
import io.shardjdbc.internal.rules.MonthRule;
import io.shardjdbc.rules.Rule;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names shards by a pattern such as <code>{table}_{shard:02}</code> or <code>{table}_{date:yyyyMM}</code>. */
final class NamePattern implements ShardNames {
    private static final String TABLE = "{table}";
    private static final String UNDATED = "null";
    private static final String TEXT = "((?:[^{}]|\\{table})*+)";
    private static final Pattern FORM =
            Pattern.compile(TEXT + "(\\{shard(?::0?([1-9]))?}|\\{date:(yyyy_?MM(?:_?dd)?)})?" + TEXT);

    private final String pattern;
    private final Rule rule;
    private final String prefix;
    private final String suffix;
    private final boolean numbered;
    private final int width;
    private final @Nullable DateTimeFormatter dates;

    /** Fails with an {@code IllegalArgumentException} if the pattern is malformed or does not suit the rule. */
    NamePattern(String pattern, Rule rule) {
        Matcher form = FORM.matcher(pattern);
        if (pattern.length() > 200 || !form.matches()) {
            throw new IllegalArgumentException("'" + pattern + "' is not a name. It may hold {table}, and one of"
                    + " {shard}, {shard:02}, {date:yyyyMMdd} and {date:yyyyMM}");
        }
        this.pattern = pattern;
        this.rule = rule;
        prefix = form.group(1);
        numbered = form.group(2) != null;
        width = form.group(3) == null ? 1 : Integer.parseInt(form.group(3));
        dates = form.group(4) == null ? null : dates(form.group(4), rule);
        suffix = form.group(5);
    }

    static NamePattern usual(Rule rule) {
        if (rule.shardCount() != Rule.OPEN_ENDED) {
            return new NamePattern("{table}_{shard}", rule);
        }
        return new NamePattern(rule instanceof MonthRule ? "{table}_{date:yyyyMM}" : "{table}_{date:yyyyMMdd}", rule);
    }

    private static DateTimeFormatter dates(String format, Rule rule) {
        if (rule.shardCount() != Rule.OPEN_ENDED) {
            throw new IllegalArgumentException("{date} needs a date or month rule without a count; use {shard}");
        } else if (!format.endsWith("dd") && !(rule instanceof MonthRule)) {
            throw new IllegalArgumentException("{date:" + format + "} does not tell days apart; use {date:yyyyMMdd}");
        }
        return new DateTimeFormatterBuilder()
                .appendPattern(format)
                .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
                .toFormatter(Locale.ROOT);
    }

    /** Whether each shard has a name of its own. */
    boolean isNumbered() {
        return numbered;
    }

    @Override
    public String of(String table, int shard) {
        String number = "";
        if (numbered && shard == CalendarRule.UNDATED) {
            number = UNDATED;
        } else if (dates != null && rule instanceof CalendarRule calendar) {
            number = dates.format(calendar.firstDay(shard));
        } else if (numbered) {
            number = Integer.toString(shard);
            number = "0".repeat(Math.max(width - number.length(), 0)) + number;
        }
        return prefix.replace(TABLE, table) + number + suffix.replace(TABLE, table);
    }

    @Override
    public OptionalInt shardOf(String table, String physicalName) {
        String start = prefix.replace(TABLE, table);
        int end = physicalName.length() - suffix.replace(TABLE, table).length();
        if (end < start.length() || !physicalName.regionMatches(true, 0, start, 0, start.length())) {
            return OptionalInt.empty();
        }
        int shard = numbered ? shardNumbered(physicalName.substring(start.length(), end)) : 0;
        boolean possible = shard >= 0 && (rule.shardCount() == Rule.OPEN_ENDED || shard < rule.shardCount());
        return possible && of(table, shard).equalsIgnoreCase(physicalName)
                ? OptionalInt.of(shard)
                : OptionalInt.empty();
    }

    private int shardNumbered(String number) {
        if (number.equalsIgnoreCase(UNDATED)) {
            return CalendarRule.UNDATED;
        }
        try {
            return dates == null ? Integer.parseInt(number) : rule.shardOf(LocalDate.parse(number, dates));
        } catch (NumberFormatException | DateTimeException anotherTable) {
            return Rule.NO_SHARD;
        }
    }

    @Override
    public String description() {
        return pattern;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NamePattern names && pattern.equals(names.pattern) && rule.equals(names.rule);
    }

    @Override
    public int hashCode() {
        return Objects.hash(pattern, rule);
    }

    @Override
    public String toString() {
        return pattern;
    }
}
