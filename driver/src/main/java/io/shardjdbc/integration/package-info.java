/** Publishes the driver's statistics to Micrometer, which the application must bring. */
@NullMarked
package io.shardjdbc.integration;

import org.jspecify.annotations.NullMarked;
