package io.shardjdbc.internal.config;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Shards whose names are listed one by one. */
record NameList(List<String> names) implements ShardNames {
    NameList {
        names = List.copyOf(names);
    }

    @Override
    public String of(String table, int shard) {
        return names.get(shard);
    }

    @Override
    public OptionalInt shardOf(String table, String physicalName) {
        return IntStream.range(0, names.size())
                .filter(shard -> names.get(shard).equalsIgnoreCase(physicalName))
                .findFirst();
    }

    @Override
    public String description() {
        return Descriptions.of(names);
    }
}
