/**
 * The immutable model of a cluster, and the readers that make it from YAML or from a MyCat folder.
 * Start reading at {@link Configuration}. Uses {@code error} and the rules; reads
 * files, never a database. No message and no {@code toString} here shows a password.
 */
@NullMarked
package io.shardjdbc.internal.config;

import org.jspecify.annotations.NullMarked;
