import { recordPhaserGame } from "retick/phaser";
import fair from "./fair.js";

Object.assign(window, await recordPhaserGame(fair));
