/**
 * What a plain database holds: its tables, their values, and the links between them. Start reading at {@link Survey}.
 */
@NullMarked
package io.shardjdbc.internal.advise.survey;

import org.jspecify.annotations.NullMarked;
