package io.shardjdbc.internal.plan.bind;

/** A column of one source, under the name that the source has for it. */
public record Ref(Source source, String column) {
    public boolean isShardKey() {
        return source.isSharded() && source.table().key().name().equals(column);
    }
}
