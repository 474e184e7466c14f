package io.shardjdbc.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The names that the driver makes up. They are stored in the nodes' catalogs, so they must never change.
 *
 * <p>An index or constraint of a shard is named as the database itself would name it there ({@code users_pkey} becomes
 * {@code users_3_pkey}), or else gets the shard as a suffix ({@code by_email_users_3}).
 */
public final class MadeUpNames {
    public static final String OWN_PREFIX = "shard_";
    static final String TEMPLATE = OWN_PREFIX + "template_";
    static final String INDEX = OWN_PREFIX + "index_";
    static final String SEQUENCE = OWN_PREFIX + "sequence_";
    public static final String DRAFT = OWN_PREFIX + "draft_";
    public static final String MOVE = OWN_PREFIX + "move_";

    /** PostgreSQL's limit, the lowest among the databases. */
    public static final int MAX_BYTES = 63;

    static final int DIGEST_LENGTH = 8;

    private static final Pattern INDEX_TABLE = Pattern.compile("(?is)" + INDEX + ".+_[0-9a-f]{" + DIGEST_LENGTH + "}");

    private static final Pattern MOVE_TABLE = Pattern.compile("(?is)" + MOVE + "[0-9a-f]{" + DIGEST_LENGTH + "}_.+");

    private MadeUpNames() {}

    public static boolean isMoveTable(String name) {
        return name.regionMatches(true, 0, MOVE, 0, MOVE.length())
                && MOVE_TABLE.matcher(name).matches();
    }

    public static boolean isIndexTable(String name) {
        return name.regionMatches(true, 0, INDEX, 0, INDEX.length())
                && INDEX_TABLE.matcher(name).matches();
    }

    /** The name on a shard of what the logical table knows as {@code name}. */
    public static String onShard(String name, String table, String shard) {
        if (shard.equals(table)) {
            return name;
        } else if (areInOtherSchema(table, shard)) {
            return onShard(name, bare(table), bare(shard));
        }
        String full = name.startsWith(table + "_") ? shard + name.substring(table.length()) : name + "_" + shard;
        return bytes(full) <= MAX_BYTES ? full : stem(name) + "_" + digest(shard);
    }

    /** The reverse of {@link #onShard}, except for names that were too long. Any other name stays as it is. */
    public static String logical(String name, String table, String shard) {
        if (areInOtherSchema(table, shard) && !shard.equals(table)) {
            return logical(name, bare(table), bare(shard));
        }
        if (name.endsWith("_" + shard) && !shard.equals(table)) {
            return name.substring(0, name.length() - shard.length() - 1);
        }
        return name.startsWith(shard + "_") ? table + name.substring(shard.length()) : name;
    }

    /** Only a listed table has shards of another name, and only its schema puts a dot in a listed table's name. */
    private static boolean areInOtherSchema(String table, String shard) {
        int dot = table.indexOf('.');
        return dot > 0 && shard.regionMatches(0, table, 0, dot + 1);
    }

    /** Without its schema, the name of a listed table or of one that the driver keeps for it. */
    static String bare(String filed) {
        return filed.substring(filed.indexOf('.') + 1);
    }

    /** What a long name starts with on every shard. */
    static String stem(String name) {
        return cut(name, MAX_BYTES - 2 * (DIGEST_LENGTH + 1)) + "_" + digest(name);
    }

    /** The name itself if it is short enough, and otherwise one that differs for different names. */
    static String fitted(String name) {
        return bytes(name) <= MAX_BYTES ? name : stem(name);
    }

    public static String cut(String name, int maxBytes) {
        String rest = name;
        while (bytes(rest) > maxBytes) {
            rest = rest.substring(0, rest.offsetByCodePoints(rest.length(), -1));
        }
        return rest;
    }

    public static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, DIGEST_LENGTH);
    }

    private static int bytes(String name) {
        return name.getBytes(UTF_8).length;
    }
}
