/** Unique and foreign keys across shards, compared with a plain database. */
package io.shardjdbc.it.keys;
