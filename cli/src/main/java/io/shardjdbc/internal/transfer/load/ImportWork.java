package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.dialect.schema.TableShape;

/** Estimates the parts of an import for its progress bar, in rows that could be loaded in the same time. */
record ImportWork(Inventory inventory) {
    /** A statement that changes the schema. */
    static final long STATEMENT = 10_000;

    long all() {
        return afterLoading()
                + inventory.tables().stream()
                        .mapToLong(table -> STATEMENT + rows(table) + ofUniqueKeys(table))
                        .sum();
    }

    long afterLoading() {
        return STATEMENT * inventory.objects().size()
                + inventory.tables().stream()
                        .mapToLong(table -> ofLaterKey(table)
                                * (table.laterIndexes().size()
                                        + inventory.foreignKeysOf(table).size()))
                        .sum();
    }

    long ofUniqueKeys(TableRecipe table) {
        return rows(table)
                * table.shape().indexes().stream()
                        .filter(TableShape.Index::unique)
                        .count();
    }

    /** One index or foreign key. */
    long ofLaterKey(TableRecipe table) {
        return STATEMENT + rows(table);
    }

    private long rows(TableRecipe table) {
        return inventory.source().rows(table);
    }
}
