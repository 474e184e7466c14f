/**
 * Every difference between MySQL, MariaDB, PostgreSQL and H2. This package holds what all layers need; each
 * sub-package holds one facet, with a class per database. Speaks plain JDBC and knows nothing of shards.
 */
@NullMarked
package io.shardjdbc.internal.dialect;

import org.jspecify.annotations.NullMarked;
