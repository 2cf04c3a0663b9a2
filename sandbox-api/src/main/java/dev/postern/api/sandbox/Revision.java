package dev.postern.api.sandbox;

import dev.postern.api.node.NodeAddress;
import java.util.UUID;

/** One version of a sandbox, which its node is to apply, and its status when that was decided. */
public record Revision(UUID sandbox, long number, NodeAddress node, Status status) {}
