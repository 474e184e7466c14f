/**
 * The functions of MyCat 1.6, quirks included, since rows are where MyCat put them. Start reading at
 * {@link MyCatRule}. Uses the native rules where the arithmetic is the same; reads no files.
 */
@NullMarked
package io.shardjdbc.internal.rules.mycat;

import org.jspecify.annotations.NullMarked;
