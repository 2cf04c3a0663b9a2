package dev.postern.policy;

/** A "no", with a sentence for the person or agent that meets it. */
public record Refusal(Reason reason, String message) {}
