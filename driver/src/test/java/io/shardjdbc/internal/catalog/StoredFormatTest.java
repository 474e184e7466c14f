package io.shardjdbc.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.sql.Syntaxes;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Existing databases hold these names and records. The digests are those that md5sum gives. */
class StoredFormatTest {
    @Test
    void namesOnShardsLeadBackToTheLogicalOnes() {
        assertThat(MadeUpNames.onShard("users_pkey", "users", "users_3")).isEqualTo("users_3_pkey");
        assertThat(MadeUpNames.onShard("by_email", "users", "users_3")).isEqualTo("by_email_users_3");
        assertThat(MadeUpNames.logical("users_3_pkey", "users", "users_3")).isEqualTo("users_pkey");
        assertThat(MadeUpNames.logical("by_email_users_3", "users", "users_3")).isEqualTo("by_email");
    }

    @Test
    void aLongNameIsCutBetweenCharactersAndToldApartByItsDigest() {
        assertThat(MadeUpNames.onShard("é".repeat(30), "users", "users_3"))
                .isEqualTo("é".repeat(22) + "_e54f7b5a_4128904c");
    }

    @Test
    void anIndexTableIsNamedAfterItsDefinition() {
        Column email = column("email", ColumnType.Kind.TEXT, "text");
        Column id = column("id", ColumnType.Kind.INTEGER, "bigint");

        UniqueKey key = new UniqueKey("by_email", List.of(email), false, true, null, null);
        assertThat(IndexTables.name(Syntaxes.defaults(Dialect.POSTGRESQL), "users", key, id))
                .isEqualTo("shard_index_users_c1150f8a");
    }

    @Test
    void recordsKeepAnyText() {
        Fields fields = Fields.NONE.with("name", "a&b=c ü\n").withAll("column", List.of("x", ""));

        assertThat(fields.encode()).isEqualTo("name=a%26b%3Dc+%C3%BC%0A&column=x&column=");
        assertThat(Fields.decode(fields.encode())).isEqualTo(fields);
    }

    private static Column column(String name, ColumnType.Kind kind, String sql) {
        return new Column(name, 0, new ColumnType(kind, sql, 0, 0, false, null, null), false, null, null, null, false);
    }
}
