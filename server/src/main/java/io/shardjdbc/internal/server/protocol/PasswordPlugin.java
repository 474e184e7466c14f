package io.shardjdbc.internal.server.protocol;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;

/** The ways of proving a password without sending it. The server knows the passwords, so neither needs a second step. */
public enum PasswordPlugin {
    MYSQL_NATIVE_PASSWORD("SHA-1"),
    CACHING_SHA2_PASSWORD("SHA-256");

    private final String algorithm;

    PasswordPlugin(String algorithm) {
        this.algorithm = algorithm;
    }

    public String protocolName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** What a client that knows the password answers to a challenge. */
    public byte[] proof(byte[] password, byte[] challenge) {
        if (password.length == 0) {
            return password;
        }
        byte[] proof = digest(password);
        byte[] stored = digest(proof);
        byte[] mask = this == MYSQL_NATIVE_PASSWORD ? digest(challenge, stored) : digest(stored, challenge);
        for (int i = 0; i < proof.length; i++) {
            proof[i] ^= mask[i];
        }
        return proof;
    }

    public boolean accepts(byte[] given, byte[] password, byte[] challenge) {
        // For no password, some clients send a zero byte.
        return MessageDigest.isEqual(
                proof(password, challenge), Arrays.equals(given, new byte[1]) ? new byte[0] : given);
    }

    private byte[] digest(byte[]... parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            Stream.of(parts).forEach(digest::update);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
