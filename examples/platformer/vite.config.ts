import { retick } from "retick/vite";
import { defineConfig } from "vite";

export default defineConfig({ plugins: [retick()], build: { chunkSizeWarningLimit: 2000 } });
