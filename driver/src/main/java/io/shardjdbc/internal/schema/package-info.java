/**
 * Runs DDL on every physical table that it concerns, and keeps index tables, foreign keys and the catalog's records in
 * step. Statements are read by tokens, and only as far as sharding needs: the rest of the text is the database's to
 * judge. Start reading at {@link SchemaChanges}: {@link CommandReader} reads a {@link Command}, which runs on a
 * {@link RunningDdl}. {@link Retention} and {@link SchemaCheck} work without a statement.
 * Uses {@code sql.ddl}, {@code catalog}, {@code session} and {@code ids}; never a plan.
 */
@NullMarked
package io.shardjdbc.internal.schema;

import org.jspecify.annotations.NullMarked;
