/**
 * The grammar of DDL and SHOW, as far as it can be read without a catalog. Start reading at
 * {@link DdlKinds}. Uses {@code sql} and {@code dialect}.
 */
@NullMarked
package io.shardjdbc.internal.sql.ddl;

import org.jspecify.annotations.NullMarked;
