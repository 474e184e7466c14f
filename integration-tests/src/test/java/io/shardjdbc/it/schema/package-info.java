/** DDL, the layout record and date tables, against a plain database. */
@NullMarked
package io.shardjdbc.it.schema;

import org.jspecify.annotations.NullMarked;
