package io.shardjdbc.internal.rules.mycat;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The functions that MyCat ships, with the properties that each one reads. The spelling is MyCat's. */
public enum MyCatFunction {
    MOD("PartitionByMod", "count"),
    RANGE("AutoPartitionByLong", "mapFile defaultNode"),
    FILE_MAP("PartitionByFileMap", "mapFile type defaultNode"),
    DATE("PartitionByDate", "dateFormat sBeginDate sEndDate sPartionDay sNaturalDay"),
    MONTH("PartitionByMonth", "dateFormat sBeginDate sEndDate"),
    MONTH_AND_HISTORY("PartitionByMonthAndHistory", "dateFormat sBeginDate sEndDate"),
    LATEST_MONTH("LatestMonthPartion", "splitOneDay"),
    MURMUR("PartitionByMurmurHash", "count seed virtualBucketTimes weightMapFile"),
    LONG("PartitionByLong", "partitionCount partitionLength"),
    STRING("PartitionByString", "partitionCount partitionLength hashSlice hashLength"),
    CRC32("PartitionByCRC32PreSlot", "count"),
    JUMP("PartitionByJumpConsistentHash", "totalBuckets"),
    PATTERN("PartitionByPattern", "mapFile patternValue defaultNode"),
    PREFIX("PartitionByPrefixPattern", "mapFile prefixLength patternValue"),
    SUBSTRING("PartitionDirectBySubString", "startIndex size partitionCount defaultPartition"),
    RANGE_MOD("PartitionByRangeMod", "mapFile defaultNode"),
    RANGE_DATE_HASH("PartitionByRangeDateHash", "dateFormat sBeginDate sPartionDay groupPartionSize"),
    HOT_DATE("PartitionByHotDate", "dateFormat sLastDay sPartionDay"),
    HASH_MOD("PartitionByHashMod", "count");

    private final String className;
    private final String properties;

    MyCatFunction(String className, String properties) {
        this.className = className;
        this.properties = properties;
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

    Placer placer(FunctionDefinition definition) {
        return switch (this) {
            case MOD -> HashPlacers.mod(definition);
            case HASH_MOD -> HashPlacers.hashMod(definition);
            case MURMUR -> HashPlacers.murmur(definition);
            case JUMP -> HashPlacers.jump(definition);
            case LONG -> SlotPlacers.ofLong(definition);
            case STRING -> SlotPlacers.ofString(definition);
            case CRC32 -> SlotPlacers.crc32(definition);
            case RANGE -> MapPlacers.range(definition);
            case RANGE_MOD -> MapPlacers.rangeMod(definition);
            case FILE_MAP -> MapPlacers.fileMap(definition);
            case PATTERN -> MapPlacers.pattern(definition);
            case PREFIX -> MapPlacers.prefix(definition);
            case SUBSTRING -> MapPlacers.substring(definition);
            case DATE -> DatePlacers.date(definition);
            case MONTH, MONTH_AND_HISTORY -> DatePlacers.month(definition);
            case LATEST_MONTH -> DatePlacers.latestMonth(definition);
            case RANGE_DATE_HASH -> DatePlacers.rangeDateHash(definition);
            case HOT_DATE -> DatePlacers.hotDate(definition);
        };
    }
}
