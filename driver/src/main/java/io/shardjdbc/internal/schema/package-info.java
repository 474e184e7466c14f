/**
 * Runs DDL on every physical table that it concerns, and keeps index tables, foreign keys and the catalog's records in
 * step. Statements are read by tokens, and only as far as sharding needs: the rest of the text is the database's to
 * judge. Start reading at {@link SchemaChanges}.
 * Uses {@code catalog}, {@code session} and {@code ids}; never a plan.
 */
@NullMarked
package io.shardjdbc.internal.schema;

import org.jspecify.annotations.NullMarked;
