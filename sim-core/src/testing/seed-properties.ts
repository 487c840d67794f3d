import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.RETICK_TEST_SEED ?? 20_260_101) });
