package dev.postern.api.workspace;

/** A resource that takes the operator's key, which opens no workspace. */
public interface ForOperators {}
