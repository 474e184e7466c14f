/**
 * The grammar of DDL, SHOW and stored code, as far as it can be read without a catalog. Start reading at
 * {@link DdlKinds}. Uses {@code sql} and {@code dialect}.
 */
@NullMarked
package io.shardjdbc.internal.sql.ddl;

import org.jspecify.annotations.NullMarked;
