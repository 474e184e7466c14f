package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.internal.rules.HourRule;
import io.shardjdbc.internal.rules.Limits;
import io.shardjdbc.rules.ShardSet;
import java.util.Calendar;
import java.util.function.ToLongFunction;

/** The functions of a date. MyCat counts days as elapsed time, so daylight saving shifts their bounds. */
final class DatePlacers {
    private static final long DAY = 86_400_000;
    private static final int SHORTEST_MONTH = 28;

    private DatePlacers() {}

    /**
     * Numbers periods in the order of time.
     *
     * @param cycle after how many periods the indexes start again; 0 for never
     * @param backwards whether periods before the first have an index too
     */
    private static Placer periods(DateText dates, ToLongFunction<Calendar> period, int cycle, boolean backwards) {
        ToLongFunction<Object> index = byMoment(dates, moment -> {
            long number = period.applyAsLong(moment);
            return cycle > 0 && (number >= 0 || backwards) ? Math.floorMod(number, cycle) : number;
        });
        return new Placer(cycle, index, (low, high) -> {
            Calendar from = dates.earliest(low);
            Calendar to = dates.latest(high);
            long first = from == null ? Integer.MIN_VALUE : period.applyAsLong(from);
            long last = to == null ? Integer.MAX_VALUE : period.applyAsLong(to);
            return cycle > 0
                    ? ShardSet.wrapped(backwards ? first : Math.max(first, 0), last, cycle)
                    : ShardSet.range((int) first, (int) last);
        });
    }

    static Placer date(FunctionDefinition definition) {
        DateText dates = new DateText(definition.text("dateFormat"), definition.zone());
        boolean latest = definition.release() == Release.LATEST;
        boolean natural = latest && definition.text("sNaturalDay", "").equals("1");
        if (natural && !definition.has("sEndDate")) {
            return dayOfMonth(dates);
        }
        long begin = dates.property(definition, "sBeginDate").getTimeInMillis();
        boolean ends = definition.has("sEndDate") && (begin > 0 || !latest);
        long span = ends ? dates.property(definition, "sEndDate").getTimeInMillis() - begin : 0;
        if (natural && (!ends || span / DAY + 1 >= SHORTEST_MONTH)) {
            return dayOfMonth(dates);
        }
        long length = definition.positive("sPartionDay") * DAY;
        int cycle = ends ? cycle(span < 0 ? 0 : span / length + 1) : 0;
        // The division truncates, so the period before the beginning counts as the first.
        return periods(dates, moment -> (moment.getTimeInMillis() - begin) / length, cycle, false);
    }

    private static Placer dayOfMonth(DateText dates) {
        return ofMoment(dates, moment -> moment.get(Calendar.DAY_OF_MONTH) - 1);
    }

    static Placer month(FunctionDefinition definition) {
        DateText dates = new DateText(definition.text("dateFormat", "yyyy-MM-dd"), definition.zone());
        boolean history = definition.function() == MyCatFunction.MONTH_AND_HISTORY;
        if (!history && !definition.has("sBeginDate") && !definition.has("sEndDate")) {
            return ofMoment(dates, moment -> moment.get(Calendar.MONTH));
        }
        long begin = months(dates.property(definition, "sBeginDate"));
        if (definition.has("sEndDate")) {
            int cycle = cycle(months(dates.property(definition, "sEndDate")) - begin + 1);
            return periods(dates, moment -> months(moment) - begin, cycle, true);
        }
        long least = history ? Placer.NONE : 0;
        return periods(dates, moment -> Math.max(months(moment) - begin, least), 0, false);
    }

    static Placer latestMonth(FunctionDefinition definition) {
        int perDay = Limits.within("splitOneDay", definition.positive("splitOneDay"), 1, 24);
        return Placer.ofText(0, new HourRule(perDay, definition.zone())::positionOf);
    }

    static Placer rangeDateHash(FunctionDefinition definition) {
        DateText dates = new DateText(definition.text("dateFormat"), definition.zone());
        long begin = dates.property(definition, "sBeginDate").getTimeInMillis();
        long length = definition.positive("sPartionDay") * DAY;
        int group = definition.positive("groupPartionSize");
        return ofMoment(dates, moment -> {
            long time = moment.getTimeInMillis();
            return (time - begin) / length * group + HashPlacers.consistentHash(time, group);
        });
    }

    static Placer hotDate(FunctionDefinition definition) {
        DateText dates = new DateText(definition.text("dateFormat"), definition.zone());
        int hotDays = definition.positive("sLastDay");
        long length = definition.positive("sPartionDay") * DAY;
        return ofMoment(dates, moment -> {
            long age = System.currentTimeMillis() - moment.getTimeInMillis();
            return age / DAY < hotDays ? 0 : (age - hotDays * DAY) / length + 1;
        });
    }

    private static Placer ofMoment(DateText dates, ToLongFunction<Calendar> index) {
        return new Placer(0, byMoment(dates, index));
    }

    private static ToLongFunction<Object> byMoment(DateText dates, ToLongFunction<Calendar> index) {
        return key -> {
            Calendar moment = dates.read(key);
            return moment == null ? Placer.NONE : index.applyAsLong(moment);
        };
    }

    private static long months(Calendar moment) {
        return 12L * moment.get(Calendar.YEAR) + moment.get(Calendar.MONTH);
    }

    private static int cycle(long periods) {
        if (periods <= 0) {
            throw new IllegalArgumentException("sEndDate is before sBeginDate");
        }
        return (int) Math.min(periods, Integer.MAX_VALUE);
    }
}
