package io.shardjdbc.internal.config;

import java.util.regex.Pattern;

/** Makes URLs fit for messages and logs. */
public final class Secrets {
    /** Up to the last {@code @}, since people leave that character unescaped in passwords. */
    private static final Pattern USER_INFO = Pattern.compile("(//[^:/@\\s]*:).*@");

    private static final Pattern PROPERTY = Pattern.compile("(?i)((?:password\\d?|pwd|secret\\w*|token)\\s*=)[^&;]*");

    private Secrets() {}

    /** Returns the URL with every password in it replaced by stars. */
    public static String hide(String url) {
        String withoutProperties = PROPERTY.matcher(url).replaceAll("$1***");
        return USER_INFO.matcher(withoutProperties).replaceAll("$1***@");
    }
}
