package io.holdfast.node.client;

/** The checks of every typed method. */
interface AllChecks
    extends KeyChecks,
        CollectionChecks,
        ComparisonChecks,
        DumpChecks,
        FunctionChecks,
        GeoChecks,
        HashExpiryChecks,
        HyperLogLogChecks,
        StreamChecks {}
