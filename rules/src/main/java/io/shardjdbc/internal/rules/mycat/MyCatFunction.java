package io.shardjdbc.internal.rules.mycat;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The functions that MyCat ships, with the properties that each one reads. The spelling is MyCat's. */
@SuppressWarnings("ImmutableEnumChecker") // The method references have no state.
public enum MyCatFunction {
    MOD("PartitionByMod", "count", HashPlacers::mod),
    RANGE("AutoPartitionByLong", "mapFile defaultNode", MapPlacers::range),
    FILE_MAP("PartitionByFileMap", "mapFile type defaultNode", MapPlacers::fileMap),
    DATE("PartitionByDate", "dateFormat sBeginDate sEndDate sPartionDay sNaturalDay", DatePlacers::date),
    MONTH("PartitionByMonth", "dateFormat sBeginDate sEndDate", DatePlacers::month),
    MONTH_AND_HISTORY("PartitionByMonthAndHistory", "dateFormat sBeginDate sEndDate", DatePlacers::month),
    LATEST_MONTH("LatestMonthPartion", "splitOneDay", DatePlacers::latestMonth),
    MURMUR("PartitionByMurmurHash", "count seed virtualBucketTimes weightMapFile", HashPlacers::murmur),
    LONG("PartitionByLong", "partitionCount partitionLength", SlotPlacers::ofLong),
    STRING("PartitionByString", "partitionCount partitionLength hashSlice hashLength", SlotPlacers::ofString),
    CRC32("PartitionByCRC32PreSlot", "count", SlotPlacers::crc32),
    JUMP("PartitionByJumpConsistentHash", "totalBuckets", HashPlacers::jump),
    PATTERN("PartitionByPattern", "mapFile patternValue defaultNode", MapPlacers::pattern),
    PREFIX("PartitionByPrefixPattern", "mapFile prefixLength patternValue", MapPlacers::prefix),
    SUBSTRING("PartitionDirectBySubString", "startIndex size partitionCount defaultPartition", MapPlacers::substring),
    RANGE_MOD("PartitionByRangeMod", "mapFile defaultNode", MapPlacers::rangeMod),
    RANGE_DATE_HASH(
            "PartitionByRangeDateHash",
            "dateFormat sBeginDate sPartionDay groupPartionSize",
            DatePlacers::rangeDateHash),
    HOT_DATE("PartitionByHotDate", "dateFormat sLastDay sPartionDay", DatePlacers::hotDate),
    HASH_MOD("PartitionByHashMod", "count", HashPlacers::hashMod);

    private final String className;
    private final String properties;
    final Function<FunctionDefinition, Placer> placer;

    MyCatFunction(String className, String properties, Function<FunctionDefinition, Placer> placer) {
        this.className = className;
        this.properties = properties;
        this.placer = placer;
    }

    /** Returns the function whose class has this simple name. */
    public static Optional<MyCatFunction> named(String className) {
        return Arrays.stream(values())
                .filter(f -> f.className.equals(className))
                .findFirst();
    }

    public String className() {
        return className;
    }

    /** Returns the names of its properties, those that name a file among them. */
    public List<String> properties() {
        return List.of(properties.split(" ", -1));
    }

    public boolean readsDates() {
        return properties().contains("dateFormat");
    }

    /** Whether some releases put its keys elsewhere than others do. */
    public boolean variesByRelease() {
        return this == LONG || this == DATE || this == CRC32;
    }
}
