/** Turns a MyCat folder into the settings that YAML would give. Start reading at {@link MyCatConverter}. */
@NullMarked
package io.shardjdbc.internal.config.mycat;

import org.jspecify.annotations.NullMarked;
